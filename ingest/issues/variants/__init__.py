"""An issue's distinct crash sites, and splitting some of them off as an issue of their own.

The new issue's traces have signatures of their own, which no other issue's traces get by
regrouping. `issues.variant_routes` sends later traces there, and `moves` the stored ones.
"""
