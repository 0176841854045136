from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

api: list[URLPattern | URLResolver] = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("", include("learning.api.urls")),
    path("", include("policies.decisions.api.urls")),
    path("", include("policies.decisions.live.urls")),
    path("", include("policies.api.urls")),
    path("", include("zones.notifications.api_urls")),
    path("", include("zones.api.urls")),
]

urlpatterns = [
    path("api/v1/", include(api)),
]
