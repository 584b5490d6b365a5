"""Everyday life: what people do when nothing is urgent."""
