package standard

// The byte orders of encoding/binary. Each touches its last byte first, so that a short slice is left alone.

func BinaryLittleEndianUint16(b []byte) uint16 {
	_ = b[1]
	return uint16(b[0]) | uint16(b[1])<<8
}

func BinaryLittleEndianPutUint16(b []byte, v uint16) {
	_ = b[1]
	b[0], b[1] = byte(v), byte(v>>8)
}

func BinaryLittleEndianAppendUint16(b []byte, v uint16) []byte {
	b = append(b, 0, 0)
	BinaryLittleEndianPutUint16(b[len(b)-2:], v)
	return b
}

func BinaryLittleEndianUint32(b []byte) uint32 {
	_ = b[3]
	return uint32(BinaryLittleEndianUint16(b)) | uint32(BinaryLittleEndianUint16(b[2:]))<<16
}

func BinaryLittleEndianPutUint32(b []byte, v uint32) {
	_ = b[3]
	BinaryLittleEndianPutUint16(b, uint16(v))
	BinaryLittleEndianPutUint16(b[2:], uint16(v>>16))
}

func BinaryLittleEndianAppendUint32(b []byte, v uint32) []byte {
	b = append(b, 0, 0, 0, 0)
	BinaryLittleEndianPutUint32(b[len(b)-4:], v)
	return b
}

func BinaryLittleEndianUint64(b []byte) uint64 {
	_ = b[7]
	return uint64(BinaryLittleEndianUint32(b)) | uint64(BinaryLittleEndianUint32(b[4:]))<<32
}

func BinaryLittleEndianPutUint64(b []byte, v uint64) {
	_ = b[7]
	BinaryLittleEndianPutUint32(b, uint32(v))
	BinaryLittleEndianPutUint32(b[4:], uint32(v>>32))
}

func BinaryLittleEndianAppendUint64(b []byte, v uint64) []byte {
	b = append(b, 0, 0, 0, 0, 0, 0, 0, 0)
	BinaryLittleEndianPutUint64(b[len(b)-8:], v)
	return b
}

func BinaryBigEndianUint16(b []byte) uint16 {
	_ = b[1]
	return uint16(b[1]) | uint16(b[0])<<8
}

func BinaryBigEndianPutUint16(b []byte, v uint16) {
	_ = b[1]
	b[1], b[0] = byte(v), byte(v>>8)
}

func BinaryBigEndianAppendUint16(b []byte, v uint16) []byte {
	b = append(b, 0, 0)
	BinaryBigEndianPutUint16(b[len(b)-2:], v)
	return b
}

func BinaryBigEndianUint32(b []byte) uint32 {
	_ = b[3]
	return uint32(BinaryBigEndianUint16(b[2:])) | uint32(BinaryBigEndianUint16(b))<<16
}

func BinaryBigEndianPutUint32(b []byte, v uint32) {
	_ = b[3]
	BinaryBigEndianPutUint16(b[2:], uint16(v))
	BinaryBigEndianPutUint16(b, uint16(v>>16))
}

func BinaryBigEndianAppendUint32(b []byte, v uint32) []byte {
	b = append(b, 0, 0, 0, 0)
	BinaryBigEndianPutUint32(b[len(b)-4:], v)
	return b
}

func BinaryBigEndianUint64(b []byte) uint64 {
	_ = b[7]
	return uint64(BinaryBigEndianUint32(b[4:])) | uint64(BinaryBigEndianUint32(b))<<32
}

func BinaryBigEndianPutUint64(b []byte, v uint64) {
	_ = b[7]
	BinaryBigEndianPutUint32(b[4:], uint32(v))
	BinaryBigEndianPutUint32(b, uint32(v>>32))
}

func BinaryBigEndianAppendUint64(b []byte, v uint64) []byte {
	b = append(b, 0, 0, 0, 0, 0, 0, 0, 0)
	BinaryBigEndianPutUint64(b[len(b)-8:], v)
	return b
}
