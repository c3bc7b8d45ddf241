package cycle

// AppliesIn reports whether a run in a working folder would be shown the version.
func (e *Entry) AppliesIn(cwd string) bool {
	here := projectOf(cwd)
	return e.Key.Folder == here.folder && e.Key.Project == here.id
}
