from django.urls import path

from learning.acceptance_page import acceptance

urlpatterns = [path("learning/acceptance/", acceptance, name="acceptance")]
