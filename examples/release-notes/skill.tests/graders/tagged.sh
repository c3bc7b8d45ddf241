# The tag is on the last commit, and the notes are headed by it.
tag=$(git describe --tags --exact-match)
test "$(head -n 1 NOTES.md)" = "# $tag"
