from django.apps import AppConfig


class PoliciesConfig(AppConfig):
    name = "policies"

    def ready(self) -> None:
        from policies.receivers import follow_write
        from zones.audit.recording import recorded

        recorded.connect(follow_write)
