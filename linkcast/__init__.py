"""Link prediction on static and temporal graphs."""
