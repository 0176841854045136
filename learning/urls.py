from django.urls import path

from learning import views

urlpatterns = [
    path("", views.open_proposals, name="learning"),
    path("history/", views.history, name="history"),
    path("run/", views.run_now, name="run-now"),
    path("<uuid:pk>/", views.detail, name="proposal"),
    *(path(f"<uuid:pk>/{name}/", views.rows, {"name": name}, name=f"proposal-{name}") for name in views.LISTS),
    *(path(f"<uuid:pk>/{write}/", views.act, {"write": write}, name=f"proposal-{write}") for write in views.WRITES),
]
