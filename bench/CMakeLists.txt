# Speed and memory, measured against other codes.
