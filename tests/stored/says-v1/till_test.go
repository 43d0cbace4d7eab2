package till

import "testing"

func Test_first(t *testing.T) {}

func same(t *testing.T, a, b any) {
	t.Helper()
	if a != b {
		t.Fatalf("%v is not %v", a, b)
	}
}

func Test_till(t *testing.T) {
	t.Run("-odd (a+b) [x]|$", func(t *testing.T) {
		t.Log("started", t.TempDir())
		same(t, fee != 1, true)
		same(t, fee != 2, true)
		same(t, fee, 3)
	})
	t.Run("later", func(t *testing.T) {})
}
