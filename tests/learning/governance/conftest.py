from tests.zones.notifications.receivers import chat, mailbox, mute_port  # noqa: F401
