"""Many runs of one slice, over seeds and settings, in local processes or on a Dask cluster."""
