"""Reports, scripts, workbooks and prediction files. Import each from its module: several are slow to load."""
