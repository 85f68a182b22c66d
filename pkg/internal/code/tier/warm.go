package tier

// Warm indexes the embedded catalogue, so that a caller can overlap that with other work.
func Warm() { listings() }
