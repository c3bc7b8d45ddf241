package main

import (
	"bytes"
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/internal/evidence/otlp"
	"github.com/svm/svm/internal/evidence/page"
	"github.com/svm/svm/ir"
)

func (a *app) reportCommand() *cobra.Command {
	var (
		f              evidenceFlags
		output, traces string
		content        bool
	)
	cmd := &cobra.Command{
		Use:   "report [SKILL|RUN]",
		Short: "Write evidence as one HTML page, or as OpenTelemetry traces",
		Long: `Write one page with each skill's text coloured by owner and coverage, its latest
attempts with the record behind each call, permissions asked against permissions
used, and cost over time. The page holds prompts and outputs, and needs no network.`,
		Example: "  svm report my-skill -o report.html\n  svm report RUN --otlp http://localhost:4318",
		Args:    takes("[SKILL|RUN]"),
	}
	f.add(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "svm-report.html", "write the page to this `FILE`")
	cmd.Flags().StringVar(&traces, "otlp", "", "in place of a page, send traces to this receiver's `URL`, or write them to this file")
	cmd.Flags().BoolVar(&content, "content", false, "put prompts, commands and results in the traces")
	cmd.MarkFlagsMutuallyExclusive("output", "otlp")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) (err error) {
		if traces != "" {
			return a.exportTraces(cmd, &f, args, traces, content)
		} else if content {
			return ir.Errorf(ir.EUsage, "--content is for traces; the page always has it").Hintf("add --otlp, or leave --content out")
		}
		var p page.Page
		gaps, err := a.gather(cmd, &f, args, p.Include, p.Add)
		if p.Gaps = append(p.Gaps, gaps...); err != nil {
			return err
		} else if p.Skills() == 0 {
			return noAttempts(args)
		}
		var html bytes.Buffer
		if err := p.Write(cmd.Context(), &html); err != nil {
			return err
		}
		if err := writeOutput(output, ".html", html.Bytes(), 0o600); err != nil {
			return err
		}
		if a.json {
			return a.out.JSON(map[string]any{"file": output, "skills": p.Skills()})
		}
		a.out.Printf("%s\n", output)
		return nil
	})
	return cmd
}

// exportTraces gives one trace for each attempt. A file gets one request on each line.
func (a *app) exportTraces(cmd *cobra.Command, f *evidenceFlags, args []string, to string, content bool) error {
	var (
		lines  bytes.Buffer
		sent   int
		failed error
	)
	remote := strings.Contains(to, "://")
	_, err := a.gather(cmd, f, args, nil, func(item gather.Item) {
		if failed != nil {
			return
		}
		var body []byte
		if body, failed = otlp.Encode(item.Attempt, buildVersion(), content); failed == nil && remote {
			headers := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS"), os.Getenv("OTEL_EXPORTER_OTLP_HEADERS"))
			failed = otlp.Send(cmd.Context(), to, headers, body)
		} else {
			lines.Write(append(body, '\n'))
		}
		sent++
	})
	if err := cmp.Or(failed, err); err != nil {
		return err
	} else if sent == 0 {
		return noAttempts(args)
	}
	if !remote {
		if err := writeOutput(to, ".jsonl", lines.Bytes(), 0o600); err != nil {
			return err
		}
	}
	if a.json {
		return a.out.JSON(map[string]int{"traces": sent})
	}
	a.out.Printf("Traces exported: %d\n", sent)
	return nil
}
