//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var (
	readsRecords = hasAVX2 && cpu.X86.HasBMI2
	masksBytes   = readsRecords && hasAVX512 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL
)

// ReadRecord reads each source's value if it is usual. It lists the slots of the others,
// and returns how many those are.
func ReadRecord(s *Sources, values *Raw, r *Record) (left int) {
	switch {
	case masksBytes:
		return readRecordAVX512((*byte)(unsafe.Pointer(s)), (*byte)(unsafe.Pointer(values)), (*byte)(unsafe.Pointer(r)))
	case readsRecords:
		return readRecordAVX2((*byte)(unsafe.Pointer(s)), (*byte)(unsafe.Pointer(values)), (*byte)(unsafe.Pointer(r)))
	}
	return readRecordPortable(s, values, r)
}

//go:noescape
func readRecordAVX2(sources, values, record *byte) int

//go:noescape
func readRecordAVX512(sources, values, record *byte) int
