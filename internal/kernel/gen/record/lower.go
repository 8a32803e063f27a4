package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo programs read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// lowerer returns a text of 1 to 16 bytes in lower case, and followed by zeros. It jumps to
// the label "left" unless all are visible.
type lowerer func(v visit, length reg.GPVirtual) reg.VecVirtual

func bytesOf(c uint8) reg.VecVirtual {
	x, all := GP32(), XMM()
	MOVL(U32(c), x)
	VMOVD(x, all)
	VPBROADCASTB(all, all)
	return all
}

func lowerAVX512() lowerer {
	firstVisible, visible, firstUpper, upper, toLower := bytesOf('!'), bytesOf('~'-'!'), bytesOf('A'), bytesOf('Z'-'A'), bytesOf('a'-'A')
	return func(v visit, n reg.GPVirtual) reg.VecVirtual {
		Comment("The mask keeps the load within the text.")
		const atMost, above = 2, 6
		x, within, found, text, shifted := GP64(), K(), K(), XMM(), XMM()
		MOVL(U32(0xffff), x.As32())
		BZHIL(n.As32(), x.As32(), x.As32())
		KMOVW(x.As32(), within)
		MOVQ(v.raw.Offset(rawText), x)
		VMOVDQU8_Z(Mem{Base: x}, within, text)
		VPSUBB(firstVisible, text, shifted)
		VPCMPUB(Imm(above), visible, shifted, within, found)
		KORTESTW(found, found)
		JNZ(v.label("left"))
		VPSUBB(firstUpper, text, shifted)
		VPCMPUB(Imm(atMost), upper, shifted, found)
		VPADDB(toLower, text, found, text)
		return text
	}
}

func lowerAVX2() lowerer {
	const pageBytes, textBytes = 4096, 16
	masks, table := GP64(), GLOBL("textMasks", RODATA|NOPTR)
	for i, word := range []uint64{1<<64 - 1, 1<<64 - 1, 0, 0} {
		DATA(8*i, U64(word))
	}
	LEAQ(table.Offset(textBytes), masks)
	// Bytes compare as signed, so a range is moved to end at the greatest.
	inRange := func(first, last uint8) func(text reg.VecVirtual) reg.VecVirtual {
		shift, before := bytesOf(127-last), bytesOf(126-last+first)
		return func(text reg.VecVirtual) reg.VecVirtual {
			found := XMM()
			VPADDB(shift, text, found)
			VPCMPGTB(before, found, found)
			return found
		}
	}
	visible, upper, toLower := inRange('!', '~'), inRange('A', 'Z'), bytesOf('a'-'A')
	return func(v visit, n reg.GPVirtual) reg.VecVirtual {
		Comment("The load passes the end of the text, but never that of its page.")
		start, x, within, text := GP64(), GP64(), XMM(), XMM()
		MOVQ(v.raw.Offset(rawText), start)
		LEAL(Mem{Base: start, Disp: textBytes}, x.As32())
		TESTL(U32(pageBytes-textBytes), x.As32())
		JZ(v.label("left"))
		MOVQ(masks, x)
		SUBQ(n, x)
		VMOVDQU(Mem{Base: x}, within)
		VPAND(Mem{Base: start}, within, text)
		VPTEST(within, visible(text))
		JCC(v.label("left"))
		capitals := upper(text)
		VPAND(toLower, capitals, capitals)
		VPOR(capitals, text, text)
		return text
	}
}
