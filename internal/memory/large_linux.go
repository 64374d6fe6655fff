package memory

import "syscall"

// preferHugePages is only advice, so it may fail. The allocator begins large objects on a page.
func preferHugePages(block []byte) { _ = syscall.Madvise(block, syscall.MADV_HUGEPAGE) }
