package archive

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// speller appends a value as the text that a CSV file would have for it.
type speller func(dst []byte, v parquet.Value) []byte

func spellerFor(t parquet.Type) speller {
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.TimestampType:
			perSecond := int64(time.Second / l.Unit.Value.Duration())
			return func(dst []byte, v parquet.Value) []byte {
				return spellTime(dst, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond), l.IsAdjustedToUTC)
			}
		case *format.DateType:
			return func(dst []byte, v parquet.Value) []byte {
				return time.Unix(int64(v.Int32())*86400, 0).UTC().AppendFormat(dst, time.DateOnly)
			}
		case *format.TimeType:
			return func(dst []byte, v parquet.Value) []byte {
				return time.Unix(0, integer(v)*int64(l.Unit.Value.Duration())).UTC().AppendFormat(dst, "15:04:05.999999999")
			}
		case *format.DecimalType:
			return func(dst []byte, v parquet.Value) []byte { return spellDecimal(dst, v, int(l.Scale)) }
		case *format.UUIDType:
			return func(dst []byte, v parquet.Value) []byte {
				id := v.ByteArray()
				return fmt.Appendf(dst, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
			}
		case *format.IntType:
			if !l.IsSigned {
				return func(dst []byte, v parquet.Value) []byte {
					return strconv.AppendUint(dst, uint64(integer(v))&(math.MaxUint64>>(64-l.BitWidth)), 10)
				}
			}
		}
	}
	return spellPlain
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func spellPlain(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, integer(v), 10)
	case parquet.Int96: // Spark's timestamps: nanoseconds within a Julian day
		const julian1970 = 2_440_588
		raw := v.ByteArray()
		return spellTime(dst, (int64(binary.LittleEndian.Uint32(raw[8:]))-julian1970)*86400, int64(binary.LittleEndian.Uint64(raw)), true)
	case parquet.Float:
		return spellFloat(dst, float64(v.Float()), 32)
	case parquet.Double:
		return spellFloat(dst, v.Double(), 64)
	}
	return append(dst, v.ByteArray()...)
}

func spellFloat(dst []byte, f float64, bits int) []byte {
	if math.IsNaN(f) { // pandas' way to write nothing
		return dst
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

func spellTime(dst []byte, seconds, nanos int64, utc bool) []byte {
	dst = time.Unix(seconds, nanos).UTC().AppendFormat(dst, time.RFC3339Nano)
	if !utc {
		dst = dst[:len(dst)-len("Z")]
	}
	return dst
}

func spellDecimal(dst []byte, v parquet.Value, scale int) []byte {
	const mostDigits = 76 // of the widest decimals that any writer has
	var digits string
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		digits = strconv.FormatInt(integer(v), 10)
	} else if raw := v.ByteArray(); len(raw) > 0 && len(raw) <= 32 { // big-endian two's complement
		n := new(big.Int).SetBytes(raw)
		if raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		digits = n.String()
	}
	if digits == "" || scale <= 0 || scale > mostDigits {
		return append(dst, digits...)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	point := len(digits) - scale
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}
