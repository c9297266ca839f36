from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

SECRET_KEY = "throw-away-test-value"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "urls"
SITE_ID = 1
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HERE / "archive.db"}
}
HAYSTACK_CONNECTIONS = {
    "default": {
        "ENGINE": "haystack.backends.whoosh_backend.WhooshEngine",
        "PATH": str(HERE / "index"),
    }
}
Q_CLUSTER = {"orm": "default", "sync": True, "timeout": 30, "retry": 60}

# No client knows this scheme, so Mailman's core counts as down and no socket is opened.
MAILMAN_REST_API_URL = "off://off"
MAILMAN_REST_API_USER = MAILMAN_REST_API_PASS = MAILMAN_ARCHIVER_KEY = SECRET_KEY
MAILMAN_ARCHIVER_FROM: list[str] = []
HYPERKITTY_ENABLE_GRAVATAR = False
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

LOGIN_URL = "account_login"
LOGOUT_URL = "account_logout"
LOGIN_REDIRECT_URL = "hk_root"
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory"

STATIC_URL = "/static/"
STATIC_ROOT = str(HERE / "static")
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "compressor.finders.CompressorFinder",
]
COMPRESS_OFFLINE = True
COMPRESS_PRECOMPILERS = [("text/x-scss", "pysassc {infile} {outfile}")]

CONTRIB = "admin auth contenttypes humanize messages sessions sites staticfiles"
INSTALLED_APPS = [
    *("hyperkitty", "django_mailman3"),
    *(f"django.contrib.{name}" for name in CONTRIB.split()),
    *("allauth", "allauth.account", "allauth.socialaccount", "compressor"),
    *("django_extensions", "django_gravatar", "django_q", "haystack", "rest_framework"),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.template.context_processors.static",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django_mailman3.context_processors.common",
                "hyperkitty.context_processors.common",
            ]
        },
    }
]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
}
