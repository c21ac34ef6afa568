# src/sync/listing.cpp
# A listing starts at the checkpoint itself.
s/\*source\.checkpoint - link\.config\.overlap/*source.checkpoint/
