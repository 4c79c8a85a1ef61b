"""Times the whole product beside a floor. See docs/performance.md."""
