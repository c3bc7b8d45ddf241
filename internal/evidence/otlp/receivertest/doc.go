// Package receivertest sends svm's traces to the OpenTelemetry Collector's own
// receiver. It is a module of its own, so that svm does not depend on the Collector.
package receivertest
