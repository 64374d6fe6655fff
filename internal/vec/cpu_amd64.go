//go:build !purego

package vec

import "golang.org/x/sys/cpu"

var (
	accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	wide        = accelerated && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
)
