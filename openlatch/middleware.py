from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from openlatch import health

Handler = Callable[[HttpRequest], HttpResponse]

PROBES: dict[str, Handler] = {"/health/": health.health, "/ready/": health.ready}


def probes(get_response: Handler) -> Handler:
    """Probes come over plain HTTP and by IP address, so they are answered before the redirect and the host check."""
    views = {path.rstrip("/"): never_cache(require_safe(view)) for path, view in PROBES.items()}
    return lambda request: views.get(request.path.removesuffix("/"), get_response)(request)
