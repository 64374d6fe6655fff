package memory

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func processLimits() (limits []Limit) {
	// The runtime reserves about a gigabyte of addresses before it uses any.
	var used procfs.ProcStatus
	if self, err := procfs.Self(); err == nil {
		used, _ = self.NewStatus()
	}
	if bytes, err := memlimit.FromCgroup(); err == nil {
		limits = append(limits, limitOf(bytes, used.VmRSS, "the cgroup"))
	}
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_DATA, &limit) == nil {
		limits = append(limits, limitOf(limit.Cur, used.VmData, "ulimit -d"))
	}
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil {
		limits = append(limits, limitOf(limit.Cur, used.VmSize, "ulimit -v"))
	}
	return limits
}
