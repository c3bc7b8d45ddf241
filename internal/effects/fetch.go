package effects

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/effects/secrets"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/proxy"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const maxRedirects = 10

func (s *scope) fetch(ctx context.Context, args *vm.FetchArgs) (any, error) {
	request, body, err := s.request(ctx, args)
	if err != nil {
		return nil, err
	}
	if s.dry != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return s.withhold(request.Method + " " + args.URL)
	}
	// The names are checked here, where a person can be asked. The dialer checks
	// what they resolve to, and ends the request with the same kinds of error.
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	dialer := &proxy.Dialer{
		Allow:   func(host string, port int) bool { return s.require(address(host, port)) == nil },
		Refused: func(r proxy.Refusal) { refuse(s.refusedConnection(r)) },
		Resolve: s.resolve,
	}
	transport := &http.Transport{DialContext: dialer.DialContext, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: proxy.MaxHeaders}
	defer transport.CloseIdleConnections()
	client := http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		return s.redirect(next, via, body)
	}}
	response, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return nil, fetchError(request, cmp.Or(context.Cause(ctx), err))
	}
	defer response.Body.Close()
	if response.ContentLength > s.contentLimit && request.Method != http.MethodHead {
		return nil, tooLarge("the response", s.contentLimit)
	}
	result := vm.FetchResult{Status: response.StatusCode, Headers: map[string]string{}}
	for name, values := range response.Header {
		result.Headers[strings.ToLower(name)] = s.vault.Redact(strings.Join(values, ", "))
	}
	if result.Body, err = s.collect(ctx, "the response", response.Body); err != nil {
		return nil, fetchError(request, err)
	}
	return result, nil
}

func address(host string, port int) grant.Grant {
	return grant.Grant{Kind: grant.Net, Scope: grant.Host(host), Port: port}
}

// refusedConnection words what a dialer refused.
func (s *scope) refusedConnection(r proxy.Refusal) error {
	if !r.Addr.IsValid() {
		return s.require(address(r.Host, r.Port))
	}
	err := s.require(address(r.Addr.String(), r.Port))
	if refusal := (*ir.Error)(nil); errors.As(err, &refusal) {
		refusal.Message = r.Host + " resolves to an address that is not public, and " + refusal.Message
	}
	return err
}

// request builds and checks the first request.
func (s *scope) request(ctx context.Context, args *vm.FetchArgs) (*http.Request, *payload, error) {
	target, err := s.expandURL(strings.TrimSpace(args.URL))
	if err != nil {
		return nil, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(args.Method), target, nil)
	if err != nil {
		// The parser's message would quote pieces of the secrets in it.
		return nil, nil, ir.Errorf(ir.EStepFailed, "%s %.200q is not a request that can be made", cmp.Or(args.Method, "GET"), args.URL).
			Hintf("give a method such as POST and a URL such as https://example.com/path")
	}
	if err := s.checkURL(request.URL); err != nil {
		return nil, nil, err
	}
	request.Header.Set("User-Agent", "svm")
	for name, value := range args.Headers {
		if value, err = s.expand(value, nil); err != nil {
			return nil, nil, err
		}
		if value = strings.TrimSpace(value); strings.ContainsAny(name+value, "\r\n\x00") {
			return nil, nil, ir.Errorf(ir.EStepFailed, "the header %.100q holds a line break", name)
		}
		request.Header.Set(name, value)
	}
	request.Header.Del("Accept-Encoding") // so that the transport unpacks, and redaction sees text
	var escape func(string) string
	if kind := strings.ToLower(request.Header.Get("Content-Type")); strings.Contains(kind, "json") {
		escape = secrets.EscapeJSON
	} else if strings.Contains(kind, "x-www-form-urlencoded") {
		escape = secrets.EscapeURL
	}
	body, err := s.payload(args.Body, escape)
	if err == nil && body.size > 0 {
		request.ContentLength, request.GetBody = body.size, body.open
		request.Body, err = body.open()
	}
	return request, body, err
}

// expandURL fills in secrets. One may be the whole start of the URL, as that of
// a webhook is; anywhere else it is data, and cannot choose the host.
func (s *scope) expandURL(target string) (string, error) {
	start := ""
	for _, name := range s.vault.Named(target) {
		if rest, ok := strings.CutPrefix(target, s.vault.Reference(name)); ok {
			start, target = s.vault.Reference(name), rest
		}
	}
	if u, err := url.Parse(target); start == "" && err == nil && s.vault.Named(u.Host) != nil {
		return "", ir.Errorf(ir.EStepFailed, "a secret cannot be part of a host's name").Hintf("make the whole URL the secret, or grant the variable with env:")
	}
	start, err := s.expand(start, strings.TrimSpace)
	if err != nil {
		return "", err
	}
	target, err = s.expand(target, secrets.EscapeURL)
	return start + target, err
}

func (s *scope) checkURL(u *url.URL) error {
	if u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return ir.Errorf(ir.EStepFailed, "only http and https URLs can be fetched").Hintf("begin the URL with https://")
	}
	port, _ := strconv.Atoi(u.Port())
	if u.Port() == "" {
		port = map[string]int{"http": 80, "https": 443}[u.Scheme]
	}
	need := address(u.Hostname(), port)
	if _, err := grant.Parse(need.String(), ""); err != nil || port == 0 || strings.Contains(need.Scope, "*") {
		return ir.Errorf(ir.EStepFailed, "%.200q is not a host", u.Host).Hintf("write a name outside ASCII in its xn-- form")
	}
	return s.require(need)
}

// redirect checks the next request of a chain, and strips it of whatever was
// meant only for the first origin.
func (s *scope) redirect(next *http.Request, via []*http.Request, body *payload) error {
	if len(via) > maxRedirects {
		return ir.Errorf(ir.ELimit, "the request was redirected more than %d times", maxRedirects)
	}
	first := via[0]
	if err := s.checkURL(next.URL); err != nil {
		if refusal := (*ir.Error)(nil); errors.As(err, &refusal) {
			refusal.Message = first.URL.Host + " redirected the request, and " + refusal.Message
			if first.Method != http.MethodGet && vm.Blocks(refusal.Code) {
				refusal.Message += "; going on will send the " + first.Method + " again"
				refusal.Begun = true
			}
		}
		return err
	}
	next.Header.Del("Referer") // it would repeat a secret in the URL
	left := false
	for _, r := range append(via[1:len(via):len(via)], next) {
		upgraded := r.URL.Scheme == "https" && r.URL.Port() == ""
		left = left || !strings.EqualFold(r.URL.Host, first.URL.Host) || r.URL.Scheme != first.URL.Scheme && !upgraded
	}
	if !left {
		return nil
	}
	if body.secret && next.Body != nil {
		return ir.Errorf(ir.EStepFailed, "%s redirected a request whose body holds a secret to %s", first.URL.Host, next.URL.Host).
			Hintf("if that host should have it, fetch its URL directly")
	}
	// Any header may be a credential, so only those known not to be are kept.
	for name := range next.Header {
		switch name {
		case "Accept", "Accept-Language", "Content-Type", "Range", "User-Agent":
			if value := next.Header.Get(name); s.vault.Redact(value) == value {
				continue
			}
		}
		next.Header.Del(name)
	}
	return nil
}

func fetchError(request *http.Request, err error) error {
	if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
		err = wrapped.Err
	}
	var known *ir.Error
	var approval *vm.Approval
	var certificate *tls.CertificateVerificationError
	if errors.As(err, &known) || errors.As(err, &approval) || errors.Is(err, context.Canceled) {
		return err
	}
	failure := ir.Errorf(ir.EStepFailed, "cannot fetch from %s: %v", request.URL.Host, err)
	if !errors.As(err, &certificate) { // trying again would not mend a certificate
		failure.Fault = ir.FaultNetwork
	}
	return failure
}
