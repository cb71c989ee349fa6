"""From the files of MLPerf Endpoints to its tables. It is not the endpoints harness that some rounds use."""
