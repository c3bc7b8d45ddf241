package console

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// SkillFlags adds the flags that say what goes into a program.
func SkillFlags(cmd *cobra.Command, ref *runner.Ref) {
	cmd.Flags().StringVar(&ref.Plan, "plan", "", "take the plan from this `FILE`")
	cmd.Flags().StringArrayVar(&ref.With, "with", nil, "a `SKILL` that the plan calls; may be repeated")
	_ = cmd.MarkFlagFilename("plan", "yaml", "yml")
}

// IdentityFlags adds the flags that say whom a run belongs to.
func IdentityFlags(cmd *cobra.Command, agent, conversation *string) {
	cmd.Flags().StringVar(agent, "agent", "", "the `NAME` of the calling agent, for policy")
	cmd.Flags().StringVar(conversation, "conversation", "", "the `ID` of the agent's conversation, for policy and budgets")
}

// Grants returns the items of a flag's list of grants, without the blank ones.
func Grants(given []string) (caps []string) {
	for _, capability := range given {
		if capability = strings.TrimSpace(capability); capability != "" {
			caps = append(caps, capability)
		}
	}
	return caps
}

// ExecArgs checks the arguments of exec: a skill, and after -- the skill's own.
func ExecArgs(skill cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args = args[:dash]
		}
		caps, _ := cmd.Flags().GetStringSlice("caps") // there are none if the flag is absent
		if parted := partedBySpace(caps, args[min(1, len(args)):]); parted != "" {
			return ir.Errorf(ir.EUsage, "a space stands before the grant %q", parted).Hintf("put commas between grants, as in --caps=fs:.,sh")
		}
		if len(args) > 1 {
			return ir.Errorf(ir.EUsage, "unexpected argument %q", args[1]).
				Hintf("the skill's own arguments go after --, a task after --task, and a path with spaces in quotes")
		}
		return skill(cmd, args)
	}
}

// partedBySpace returns a grant that follows another after a space, inside the flag or as a stray argument.
func partedBySpace(caps, stray []string) string {
	var words []string
	for _, capability := range Grants(caps) {
		if path := strings.TrimSuffix(strings.TrimPrefix(capability, "fs:"), ":ro"); !disk.Exists(path) {
			words = append(words, strings.Fields(capability)[1:]...)
		}
		words = append(words, stray...)
	}
	for _, word := range words {
		if kind, _, scoped := strings.Cut(word, ":"); kind == "sh" || scoped && vocab.Among(kind, "fs net env secret mcp") {
			return word
		}
	}
	return ""
}

// A Loader compiles a skill.
type Loader func(runner.Ref) (*runner.Skill, error)

// ExecFlags adds the flags that describe a new run, but for --caps. It returns a
// function that loads the skill which the arguments name, and completes start.
func ExecFlags(cmd *cobra.Command, ref *runner.Ref, start *runner.Start) func(args []string, load Loader) (*runner.Skill, error) {
	flags := cmd.Flags()
	inputs := flags.StringArray("input", nil, "an input, as `NAME=VALUE` or NAME@FILE; lists and objects are JSON")
	flags.StringVar(&start.Task, "task", "", "the `TEXT` of what you want done")
	flags.StringVar(&start.Entry, "entry", "", "the `NAME` of one of the skill's operations")
	flags.StringVar(&start.Model, "model", "", "the `MODEL` that fills slots (by default the one in the settings, or caller: you)")
	answers := flags.StringArray("answer", nil, "answer a step in advance, as `STEP=JSON` or STEP=@FILE")
	flags.StringArrayVar(&start.Approve, "approve", nil, "approve a confirm `STEP` in advance")
	flags.BoolVar(&start.Unattended, "unattended", false, "fail instead of waiting or giving guidance")
	flags.StringVar(&start.Run, "run", "", "name the run `ID`; repeating the command continues it")
	flags.BoolVar(&start.Unconfined, "unconfined", false, unconfinedUsage)
	flags.BoolVar(&start.NoCache, "no-cache", false, "use no cached result or learned block, and keep none")
	SkillFlags(cmd, ref)
	IdentityFlags(cmd, &start.Agent, &start.Conversation)
	flags.Uint64Var(&start.Fuel, "fuel", 0, "limit computation to about `N` operations (default 200000000)")
	memory := flags.Uint32("memory", 0, "limit the program's memory to `MIB` (default 256)")

	return func(args []string, load Loader) (_ *runner.Skill, err error) {
		const mostMemory = 2048
		if *memory > mostMemory {
			return nil, ir.Errorf(ir.EUsage, "--memory is in MiB, and can be at most %d", mostMemory).Hintf("the default is %d", vm.DefaultMemory>>20)
		}
		if flags.Changed("fuel") && start.Fuel == 0 || flags.Changed("memory") && *memory == 0 {
			return nil, ir.Errorf(ir.EUsage, "--fuel and --memory must be above 0").Hintf("leave the flag out for its default")
		}
		if flags.Changed("run") && start.Run == "" {
			return nil, ir.Errorf(ir.EUsage, "--run is empty").Hintf("give the run a name, or leave out --run")
		}
		ref.Path, start.Arguments, start.Memory = args[0], args[1:], *memory<<20
		if start.Cwd, err = runner.WorkingFolder(); err != nil {
			return nil, err
		}
		if start.Answers, err = parseAnswers(*answers); err != nil {
			return nil, err
		}
		skill, err := load(*ref)
		if err != nil {
			return nil, err
		}
		start.Inputs, err = ParseInputs(*inputs, skill.Entry(start.Entry))
		return skill, err
	}
}

const unconfinedUsage = "run commands with your full rights where the system cannot confine them"

// replyFlags adds --request and --answer, and returns a function that reads the answer, if any.
func replyFlags(cmd *cobra.Command, request *string, value *json.RawMessage) func() error {
	cmd.Flags().StringVar(request, "request", "", "change nothing unless this is the current request's `ID`")
	answer := cmd.Flags().String("answer", "", "the answer, as `JSON`, @FILE, or - for stdin")
	return func() (err error) {
		if cmd.Flags().Changed("answer") {
			*value, err = ParseAnswer(*answer)
		}
		return err
	}
}

// ResumeFlags adds the flags of resume, and returns a function that completes reply.
func ResumeFlags(cmd *cobra.Command, reply *runner.Answer) func() error {
	cmd.Flags().StringVar(&reply.Model, "model", "", "the `MODEL` that fills the run's slots from now on")
	return replyFlags(cmd, &reply.Request, &reply.Value)
}

// ApproveFlags adds the flags of approve, and returns a function that completes approval.
func ApproveFlags(cmd *cobra.Command, approval *runner.Approval) func() error {
	flags := cmd.Flags()
	readAnswer := replyFlags(cmd, &approval.Request, &approval.Value)
	decisions := map[string]*bool{
		vm.Deny:  flags.Bool(vm.Deny, false, "refuse, which fails the step"),
		vm.Retry: flags.Bool(vm.Retry, false, "perform an uncertain effect again"),
		vm.Skip:  flags.Bool(vm.Skip, false, "take an uncertain effect as done"),
	}
	caps := flags.StringSlice("caps", nil, "`GRANTS` to add; relative paths start at the run's folder")
	flags.BoolVar(&approval.Unconfined, "unconfined", false, unconfinedUsage)

	return func() error {
		if err := readAnswer(); err != nil {
			return err
		}
		approval.Caps, approval.Decision = Grants(*caps), vm.Approve
		chosen := 0
		if approval.Value != nil {
			chosen++
		}
		if flags.Changed("caps") || approval.Unconfined {
			approval.Decision = ""
			chosen++
		}
		for decision, given := range decisions {
			if *given {
				approval.Decision = decision
				chosen++
			}
		}
		if chosen > 1 {
			return ir.Errorf(ir.EUsage, "--answer, --deny, --retry, --skip and --caps are alternatives").Hintf("give one at a time")
		}
		return nil
	}
}
