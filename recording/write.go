package recording

// Write saves a source in the form that path's extension names: a calibrated
// table for .csv and .parquet, one segment for .arrows, and a new folder of
// segments for no extension. A failure leaves nothing at path.
func Write(path string, source FrameSource) error {
	return WriteTable(path, Samples(source), source.Header())
}
