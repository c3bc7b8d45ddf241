package effects

import (
	"testing"

	"github.com/svm/svm/internal/confine/confinetest"
)

func TestAsAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	confinetest.AsNobody(t, "^(TestAttemptsToExceedAGrant|TestStoreIsOutOfReach|TestAuthenticatedPush)$")
}
