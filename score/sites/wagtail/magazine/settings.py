import os

SECRET_KEY = "throw-away-test-value"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "magazine.urls"
STATIC_URL = "/static/"
MEDIA_URL = "/media/"
MEDIA_ROOT = "media"
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "magazine.db"}}
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

WAGTAIL_SITE_NAME = "Workshop magazine"
WAGTAILADMIN_BASE_URL = f"http://127.0.0.1:{os.environ['PORT']}"
WAGTAILSEARCH_BACKENDS = {"default": {"BACKEND": "wagtail.search.backends.database"}}
# Each of these would call another host.
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAILEMBEDS_FINDERS: list[object] = []

WAGTAIL = """
contrib.forms contrib.redirects embeds sites users snippets documents images search admin
"""
CONTRIB = ("auth", "contenttypes", "messages", "sessions", "staticfiles")
INSTALLED_APPS = [
    "magazine",
    *(f"wagtail.{name}" for name in WAGTAIL.split()),
    *("wagtail", "modelcluster", "taggit", "django_filters"),
    *(f"django.contrib.{name}" for name in CONTRIB),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "wagtail.contrib.redirects.middleware.RedirectMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
