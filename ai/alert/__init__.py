"""Suspicion, the alert ladder, and what guards do on each rung."""
