from therapy.exchange.reading.limits import MAX_BYTES

__all__ = ["MAX_BYTES"]
