package bundle

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// signedAs keeps a signature that a key made for another purpose from passing for a bundle's.
const signedAs = "svm bundle\n"

// signature is the content of signature.json.
type signature struct {
	Key       ed25519.PublicKey `json:"key"`
	Signature []byte            `json:"signature"`
}

func sign(key ed25519.PrivateKey, header []byte) signature {
	return signature{key.Public().(ed25519.PublicKey), ed25519.Sign(key, append([]byte(signedAs), header...))}
}

func (s signature) covers(header []byte) bool {
	return len(s.Key) == ed25519.PublicKeySize && ed25519.Verify(s.Key, append([]byte(signedAs), header...), s.Signature)
}

// fingerprint names a key.
func fingerprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:])
}

// Check holds a seal against what is known from elsewhere: heads of journals,
// and fingerprints of keys. One must fit, unless there are none.
func (s Seal) Check(trusted []string) error {
	for _, known := range trusted {
		if known != "" && (strings.EqualFold(known, s.Head) || strings.EqualFold(known, s.Signer)) {
			return nil
		}
	}
	if len(trusted) == 0 {
		return nil
	}
	signed := "nobody signed it"
	if s.Signer != "" {
		signed = "it was signed by " + s.Signer
	}
	return ir.Errorf(ir.EReplayDiverged, "this is not the journal that you trust: it ends in %s, and %s", s.Head, signed).
		Hintf("it is another run, or was cut short, continued or written again")
}

// LoadKey reads an Ed25519 private key from a PEM file.
func LoadKey(path string) (ed25519.PrivateKey, error) {
	const hint = "make one with: openssl genpkey -algorithm ed25519 -out KEY.pem"
	data, err := disk.Read(path, maxHeader)
	if err != nil {
		return nil, ir.Errorf(ir.EUsage, "cannot read the key: %v", err).Hintf(hint)
	}
	if block, _ := pem.Decode(disk.Text(data)); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, ir.Errorf(ir.EUsage, "%s is not an Ed25519 private key in PKCS #8, without a passphrase", path).Hintf(hint)
}
