"""Errors outside any view: JSON under /api/, and a page elsewhere."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _for_api(request, 400, "bad_input", "The request is malformed.") or defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _for_api(request, 404, "not_found", "Not found.") or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    return _for_api(request, 500, "server_error", "The server's log has the cause.") or defaults.server_error(request)


def _for_api(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse | None:
    return JsonResponse({"code": code, "detail": detail}, status=status) if request.path.startswith("/api/") else None
