//go:build !purego

package kernel

import (
	"os"
	"reflect"
	"syscall"
	"testing"
	"unsafe"
)

func readWithAVX2(s *Sources, values *Raw, r *Record) int {
	return readRecordAVX2((*byte)(unsafe.Pointer(s)), (*byte)(unsafe.Pointer(values)), (*byte)(unsafe.Pointer(r)))
}

func TestRecordsAreReadWithAVX2AsByTheirTwin(t *testing.T) {
	if !readsRecords {
		t.Skip("this processor lacks AVX2")
	}
	testRecordReader(t, readWithAVX2)
}

func TestTextsAreNotReadPastTheirPage(t *testing.T) {
	if !readsRecords {
		t.Skip("this processor lacks AVX2")
	}
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Munmap(memory) }()
	if err := syscall.Mprotect(memory[page:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	copy(memory[page-len(letters):], letters)
	s := &Sources{Texts: []Source{{}}}
	for start := page - len(letters); start < page; start++ {
		for length := 1; length <= min(17, page-start); length++ {
			values := []Raw{{Tag: TagText, Text: unsafe.String(&memory[start], length)}}
			want := readWith(readRecordPortable, s, values)
			for _, read := range []func(*Sources, *Raw, *Record) int{ReadRecord, readWithAVX2} {
				if got := readWith(read, s, values); !reflect.DeepEqual(got, want) {
					t.Fatalf("%q: got %+v, want %+v", values[0].Text, got, want)
				}
			}
		}
	}
}
