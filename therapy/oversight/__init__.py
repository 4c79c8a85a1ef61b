"""The audit trail's pages, verification and erasure."""
