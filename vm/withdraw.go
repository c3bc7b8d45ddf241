package vm

import "context"

// Withdraw records that open calls of a sitting that died were never started. They
// are then not uncertain, and the next sitting performs them. It is for a host
// that has proof of this from outside the journal.
func Withdraw(ctx context.Context, j Journal, calls []uint32) error {
	if len(calls) == 0 {
		return nil
	}
	c, last := &chain{journal: j}, map[uint32]string{}
	for e, err := range c.read(ctx) {
		if err != nil {
			return err
		}
		last[e.Call] = e.Kind
	}
	for _, call := range calls {
		if last[0] == EntryStart && (last[call] == EntryBegin || last[call] == EntryAgain) {
			c.add(EntryHold, call, string(marshal(holdBody{Error: interrupted()})))
		}
	}
	_, err := c.save(ctx)
	return err
}
