"""The paper's random forest with nearest neighbours, and the imputers and time steps that it rests on."""
