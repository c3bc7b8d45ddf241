package holder

import (
	"context"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/worker"
)

const slotPoll = 10 * time.Millisecond

type tuner struct {
	worker.WorkerTuner
	activities worker.SlotSupplier
}

func (t tuner) GetActivityTaskSlotSupplier() worker.SlotSupplier { return t.activities }

// slots keeps a full worker from polling for more runs, which then stay in the
// queue for others. The SDK's own limit would count activities, and a sitting
// outlasts the one that starts it.
type slots struct {
	*holder
	reserved atomic.Int64
}

func (s *slots) ReserveSlot(ctx context.Context, info worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	for ; ctx.Err() == nil; time.Sleep(slotPoll) {
		if permit := s.TryReserveSlot(info); permit != nil {
			return permit, nil
		}
	}
	return nil, ctx.Err()
}

func (s *slots) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit {
	if s.reserved.Add(1)+s.active.Load() > int64(s.MaxRuns) || s.draining.Load() {
		s.reserved.Add(-1)
		return nil
	}
	return &worker.SlotPermit{}
}

func (s *slots) MarkSlotUsed(worker.SlotMarkUsedInfo) {}
func (s *slots) ReleaseSlot(worker.SlotReleaseInfo)   { s.reserved.Add(-1) }
func (s *slots) MaxSlots() int                        { return s.MaxRuns }
