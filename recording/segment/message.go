package segment

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// An Arrow IPC message is a marker, the length of the metadata, the metadata as
// a flatbuffer, and a body. Arrow's own readers trust the lengths and stop at
// the first damage, so we read messages ourselves, and seal each with a checksum.
const (
	messageMarker   = "\xff\xff\xff\xff"
	endOfStream     = messageMarker + "\x00\x00\x00\x00"
	prefixBytes     = 8
	maxMessageBytes = 4 << 20
)

// The keys of a message's custom metadata.
const (
	headerKey = "ommatid.header"
	noteKey   = "ommatid.batch"
	// The checksum covers the whole message, with blankChecksum standing in its place.
	checksumKey   = "ommatid.crc32"
	blankChecksum = "00000000"
)

// Field numbers and constants from Arrow's Message.fbs and Schema.fbs.
const (
	messageVersion, messageHeaderType, messageHeader, messageBodyLength, messageMetadata = 0, 1, 2, 3, 4
	schemaFields, schemaMetadata                                                         = 1, 2
	fieldName, fieldTypeType, fieldType, fieldChildren                                   = 0, 2, 3, 5
	batchLength, batchNodes, batchBuffers, batchCompression                              = 0, 1, 2, 3

	metadataV5                  = 4
	isSchema, isRecordBatch     = 1, 3
	isInt, isFixedSizeList      = 2, 16
	zstdCodec                   = 1
	pairBytes, offsetBytes      = 16, 4 // a FieldNode or Buffer, and a reference
	maxTableFields, longAligned = 6, 8
)

type offset = flatbuffers.UOffsetT

// builder writes messages.
type builder struct{ flatbuffers.Builder }

// schemaMessage returns the first message of a segment.
func (b *builder) schemaMessage(header []byte) []byte {
	b.Reset()
	var fields []offset
	for _, c := range &columns {
		integer := b.table(func() { b.PrependInt32Slot(0, int32(c.bits), 0); b.PrependBoolSlot(1, c.signed, false) })
		if c.list == 0 {
			fields = append(fields, b.field(c.name, isInt, integer))
			continue
		}
		list := b.table(func() { b.PrependInt32Slot(0, int32(c.list), 0) })
		fields = append(fields, b.field(c.name, isFixedSizeList, list, b.field("item", isInt, integer)))
	}
	fieldList, metadata := b.CreateVectorOfTables(fields), b.CreateVectorOfTables([]offset{b.keyValue(headerKey, header)})
	schema := b.table(func() {
		b.PrependUOffsetTSlot(schemaFields, fieldList, 0)
		b.PrependUOffsetTSlot(schemaMetadata, metadata, 0)
	})
	return b.seal(nil, isSchema, schema, nil)
}

// batchMessage appends to dst the message of an encoded batch. It repeats the header if one is given.
func (b *builder) batchMessage(dst []byte, c *codec, note, header []byte) []byte {
	b.Reset()
	var nodes, buffers []extent
	for i, column := range &columns {
		nodes, buffers = append(nodes, extent{len(c.frames), 0}), append(buffers, extent{c.extents[i].offset, 0})
		if column.list > 0 {
			nodes, buffers = append(nodes, extent{len(c.frames) * column.list, 0}), append(buffers, extent{c.extents[i].offset, 0})
		}
		buffers = append(buffers, c.extents[i])
	}
	nodeList, bufferList := b.pairs(nodes), b.pairs(buffers)
	compression := b.table(func() { b.PrependByteSlot(0, zstdCodec, 0) })
	batch := b.table(func() {
		b.PrependInt64Slot(batchLength, int64(len(c.frames)), 0)
		b.PrependUOffsetTSlot(batchNodes, nodeList, 0)
		b.PrependUOffsetTSlot(batchBuffers, bufferList, 0)
		b.PrependUOffsetTSlot(batchCompression, compression, 0)
	})
	metadata := []offset{b.keyValue(noteKey, note)}
	if header != nil {
		metadata = append(metadata, b.keyValue(headerKey, header))
	}
	return b.seal(dst, isRecordBatch, batch, c.body, metadata...)
}

func (b *builder) seal(dst []byte, kind byte, content offset, body []byte, metadata ...offset) []byte {
	metadataList := b.CreateVectorOfTables(append(metadata, b.keyValue(checksumKey, []byte(blankChecksum))))
	b.Finish(b.table(func() {
		b.PrependInt64Slot(messageBodyLength, int64(len(body)), 0)
		b.PrependUOffsetTSlot(messageHeader, content, 0)
		b.PrependUOffsetTSlot(messageMetadata, metadataList, 0)
		b.PrependInt16Slot(messageVersion, metadataV5, 0)
		b.PrependByteSlot(messageHeaderType, kind, 0)
	}))
	dst = pad(append(append(dst[:0], endOfStream...), b.FinishedBytes()...))
	le.PutUint32(dst[len(messageMarker):], uint32(len(dst)-prefixBytes))
	m, _ := parseMessage(dst)
	copy(m.checksum, checksum(dst, body))
	return append(dst, body...)
}

func checksum(head, body []byte) string {
	return fmt.Sprintf("%08x", crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, body))
}

func (b *builder) table(fill func()) offset {
	b.StartObject(maxTableFields)
	fill()
	return b.EndObject()
}

func (b *builder) field(name string, kind byte, details offset, children ...offset) offset {
	text, childList := b.CreateString(name), b.CreateVectorOfTables(children)
	return b.table(func() {
		b.PrependUOffsetTSlot(fieldName, text, 0)
		b.PrependUOffsetTSlot(fieldType, details, 0)
		b.PrependUOffsetTSlot(fieldChildren, childList, 0)
		b.PrependByteSlot(fieldTypeType, kind, 0)
	})
}

func (b *builder) keyValue(key string, value []byte) offset {
	k, v := b.CreateString(key), b.CreateByteString(value)
	return b.table(func() { b.PrependUOffsetTSlot(0, k, 0); b.PrependUOffsetTSlot(1, v, 0) })
}

func (b *builder) pairs(pairs []extent) offset {
	b.StartVector(pairBytes, len(pairs), longAligned)
	for _, pair := range slices.Backward(pairs) {
		b.PrependInt64(int64(pair.length))
		b.PrependInt64(int64(pair.offset))
	}
	return b.EndVector(len(pairs))
}

// message is what the metadata of a message says. Its slices point into that metadata.
type message struct {
	bodyBytes, rows        int64
	extents                [len(columns)]extent
	header, note, checksum []byte // a schema has no note
}

// parseMessage reads a message's prefix and metadata, which may be any bytes at all.
func parseMessage(head []byte) (m message, ok bool) {
	defer func() { _ = recover() }() // flatbuffers panics at an offset out of bounds, which leaves ok false
	metadata := slices.Clip(head[prefixBytes:])
	root := node{flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}}
	m.bodyBytes = root.GetInt64Slot(slot(messageBodyLength), 0)
	m.readMetadata(root, messageMetadata)

	content := root.child(root.at(messageHeader))
	if root.GetByteSlot(slot(messageHeaderType), 0) == isSchema {
		m.readMetadata(content, schemaMetadata)
	} else {
		m.rows = content.GetInt64Slot(slot(batchLength), 0)
		at, _ := content.vector(batchBuffers)
		for i := range columns {
			at += offset(pairBytes * (1 + min(1, columns[i].list))) // past the validity buffers, which are empty
			m.extents[i] = extent{int(content.GetInt64(at)), int(content.GetInt64(at + 8))}
			at += pairBytes
		}
	}
	return m, len(m.checksum) == len(blankChecksum) &&
		m.bodyBytes >= 0 && m.bodyBytes <= maxMessageBytes && m.rows >= 0 && m.rows <= maxBatchFrames
}

func (m *message) readMetadata(owner node, field int) {
	at, length := owner.vector(field)
	for i := range offset(length) {
		pair := owner.child(at + i*offsetBytes)
		switch value := pair.ByteVector(pair.at(1)); string(pair.ByteVector(pair.at(0))) {
		case headerKey:
			m.header = value
		case noteKey:
			m.note = value
		case checksumKey:
			m.checksum = value
		}
	}
}

// intact checks the seal of the message that head and body make up.
func (m *message) intact(head, body []byte) bool {
	stated := bytes.Clone(m.checksum)
	copy(m.checksum, blankChecksum)
	return checksum(head, body) == string(stated)
}

// node is a flatbuffer table.
type node struct{ flatbuffers.Table }

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (n node) at(field int) offset { return n.Pos + offset(n.Offset(slot(field))) }

func (n node) child(at offset) node {
	return node{flatbuffers.Table{Bytes: n.Bytes, Pos: n.Indirect(at)}}
}

func (n node) vector(field int) (at offset, length int) {
	within := offset(n.Offset(slot(field)))
	if within == 0 {
		return 0, 0
	}
	return n.Vector(within), n.VectorLen(within)
}
