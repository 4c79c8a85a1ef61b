from datetime import UTC, datetime

NOON = datetime(2030, 3, 4, 17, tzinfo=UTC)  # in New York
