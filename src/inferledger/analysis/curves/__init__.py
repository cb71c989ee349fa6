"""What the curves of MLPerf Endpoints say a system serves at a given speed for each user."""
