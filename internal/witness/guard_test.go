package witness

import (
	"testing"
	"time"
)

func TestWhenABuildThatDeletedAClaimIsStopped(t *testing.T) {
	const never = time.Hour
	for d, want := range map[deletion]time.Duration{
		{lost: true, held: true}:      stuckPatience,
		{lost: true, overtaken: true}: stuckPatience,
		{lost: true}:                  gonePatience,
		{held: true}:                  gonePatience,
		{overtaken: true}:             never,
		{}:                            never,
	} {
		if d.ends(want) || d.ends(want+time.Millisecond) != (want != never) {
			t.Errorf("%+v should end the build after %s", d, want)
		}
	}
}
