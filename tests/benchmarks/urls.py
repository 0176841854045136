from uuid import uuid4

from django.contrib.sessions.models import Session
from django.urls import path
from django.utils import timezone
from rest_framework.response import Response
from rest_framework.views import APIView

from openlatch.urls import urlpatterns as product


class Bare(APIView):
    """What `decide/` is measured beside: no token, no policies, one durable insert."""

    authentication_classes = permission_classes = throttle_classes = ()

    def post(self, request):
        Session.objects.create(session_key=uuid4().hex, session_data=str(request.data), expire_date=timezone.now())
        return Response({"verdict": "allow"})


urlpatterns = [path("api/v1/bare/", Bare.as_view()), *product]
