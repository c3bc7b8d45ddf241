package shelf

// Move hands the ledgers of one program to another. Versions keep their IDs, so
// their keys still name the program that they were learned under. A ledger stays
// where it is if it is rejected, or if the other program has blocks for its slot.
func (s *Shelf) Move(from, to string) error {
	if !s.Has(from) {
		return nil
	}
	release, err := s.lock()
	if err != nil {
		return err
	}
	defer release()
	for _, name := range s.names(ledgerFolder(from) + "/*") {
		ledger := new(Ledger)
		if s.readSigned(name, ledger) != nil {
			continue
		}
		ledger.Program = to
		if taken, unread := s.Ledger(ledger.Slot); unread != nil || len(taken.Blocks) > 0 {
			continue
		}
		if err := s.save(ledger); err != nil {
			return err
		}
		if err := s.remove(name); err != nil {
			return err
		}
	}
	return nil
}
