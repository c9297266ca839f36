from typing import Any

import machina

SECRET_KEY = "throw-away-test-value"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "machina.urls"
STATIC_URL = "/static/"
STATICFILES_DIRS = [machina.MACHINA_MAIN_STATIC_DIR]
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "forum.db"}}
MACHINA_FORUM_NAME = "Workshop forum"
MACHINA_FORUM_TOPICS_NUMBER_PER_PAGE = 10
CACHES = {
    name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
    for name in ("default", "machina_attachments")
}
HAYSTACK_CONNECTIONS = {
    "default": {
        "ENGINE": "haystack.backends.whoosh_backend.WhooshEngine",
        "PATH": "index",
    }
}

CONTRIB = ("auth", "contenttypes", "messages", "sessions", "staticfiles")
PARTS = """
conversation conversation.forum_attachments conversation.forum_polls
feeds moderation search tracking member permission
"""
INSTALLED_APPS = [
    *(f"django.contrib.{name}" for name in CONTRIB),
    *("mptt", "haystack", "widget_tweaks", "machina", "machina.apps.forum"),
    *(f"machina.apps.forum_{name}" for name in PARTS.split()),
]
MIDDLEWARE = [
    "django.middleware.common.CommonMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "machina.apps.forum_permission.middleware.ForumPermissionMiddleware",
]
TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [machina.MACHINA_MAIN_TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "machina.core.context_processors.metadata",
            ]
        },
    }
]
