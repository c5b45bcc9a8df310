"""Score fusion. Serving needs only `table`; the estimators that train one are listed in `methods`."""
