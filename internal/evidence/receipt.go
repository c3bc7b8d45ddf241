package evidence

import "fmt"

// String returns a receipt as RUN#SEQ, FILE:LINE or FILE#ROW.
func (r Receipt) String() string {
	switch {
	case r.Run != "":
		return fmt.Sprint(r.Run, "#", r.Seq)
	case r.Row != "":
		return r.File + "#" + r.Row
	case r.Line > 0:
		return fmt.Sprint(r.File, ":", r.Line)
	}
	return r.File
}
