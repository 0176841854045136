from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from openlatch.home import data_folder, private_secret

django_stubs_ext.monkeypatch()
env = environ.Env()
PACKAGE = Path(__file__).parent

OPENLATCH_HOME = data_folder()
OPENLATCH_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
OPENLATCH_URL = env.str("OPENLATCH_URL", "").rstrip("/")
REDIS_URL = env.str("REDIS_URL", "")

DEBUG = False
SECRET_KEY = env.str("OPENLATCH_SECRET_KEY", "") or private_secret(OPENLATCH_HOME / "secret-key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("OPENLATCH_HOSTS", default=[])]
if OPENLATCH_URL:
    ALLOWED_HOSTS.append(urlsplit(OPENLATCH_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [OPENLATCH_URL]

INSTALLED_APPS = [
    "openlatch",
    "learning",
    "policies.decisions",
    "policies",
    "zones",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "drf_spectacular",
    "guardian",
    "rest_framework",
    "simple_history",
    "tree_queries",
]
MIDDLEWARE = [
    "openlatch.middleware.probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "zones.console.ConsoleMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "openlatch.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel keeps the templates inside the package; a checkout keeps them beside it.
        "DIRS": [PACKAGE.parent / "templates" if (PACKAGE.parent / "manage.py").exists() else PACKAGE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "openlatch.navigation.navigation",
            ],
        },
    }
]

if env.str("DATABASE_URL", ""):
    database = env.db()
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(OPENLATCH_HOME / "openlatch.sqlite3")}
if database["ENGINE"].endswith("sqlite3"):
    # SQLite has no row locks, so every transaction takes the write lock as it begins.
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
    }
else:
    database["OPTIONS"] = {"connect_timeout": 5} | database.get("OPTIONS", {})
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "zones.User"
AUTHENTICATION_BACKENDS = ["zones.backends.EmailBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
ANONYMOUS_USER_NAME = None
SIMPLE_HISTORY_REVERT_DISABLED = True
SILENCED_SYSTEM_CHECKS = [
    "auth.W004",  # an email is unique within its organization
    "guardian.W001",  # guardian's backend knows no tree; zones.access reads its grants
]

EMAIL_URL = env.str("EMAIL_URL", "")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", f"openlatch@{urlsplit(OPENLATCH_URL).hostname or 'localhost'}")
if EMAIL_URL:
    vars().update(env.email_url())

USE_I18N = False
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["zones.api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["zones.api.authentication.IsPerson"],
    "DEFAULT_PARSER_CLASSES": ["zones.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "zones.api.pagination.NewestFirst",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "zones.api.schema.Schema",
    "EXCEPTION_HANDLER": "zones.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "OpenLatch API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
}

# Redis holds nothing that matters. Each job finds its work in the database, and the schedule keeps asking.
JOBS = {
    "build": ("learning.tasks.build", 60),
    "expire": ("learning.tasks.expire", 300),
    "purge": ("learning.tasks.purge", 900),
    "deliver": ("zones.tasks.deliver_due", 15),
    "clear-sessions": ("openlatch.tasks.clear_sessions", 3600),
}
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)  # so that a new schedule begins by running everything
CELERY_BEAT_SCHEDULE = {
    name: {"task": task, "schedule": seconds, "last_run_at": LONG_AGO, "options": {"expires": max(seconds, 60)}}
    for name, (task, seconds) in JOBS.items()
}
CELERY_BEAT_SCHEDULE_FILENAME = str(OPENLATCH_HOME / "beat-schedule")
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CHANNEL_ERROR_RETRY = True
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}
CELERY_TASK_ALWAYS_EAGER = not REDIS_URL
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ANNOTATIONS = {"*": {"expires": 300}}
# Workers take from the two queues in turn, so a delivery never waits behind every organization's build.
CELERY_TASK_DEFAULT_QUEUE = "openlatch"
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in ("openlatch", "openlatch-nightly")}
CELERY_TASK_ROUTES = {"learning.tasks.*_one": {"queue": "openlatch-nightly"}}
# Together these keep a busy worker from reserving what an idle one could do.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_ENABLE_PREFETCH_COUNT_REDUCTION = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
