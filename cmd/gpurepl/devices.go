package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gpurepl/gpurepl/internal/doctor"
)

func init() { commands = append(commands, devicesCommand) }

func devicesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the GPUs, the simulator and the HSA agents",
		Long: "List the GPUs, the simulator and the HSA agents. " +
			"A star marks the device that is used without --device.",
		Example: "  gpurepl devices\n  gpurepl devices --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			devices, notes, err := doctor.Devices()
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(devices)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), doctor.Table(devices))
			for _, note := range notes {
				cmd.PrintErrln(note)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array, for programs")
	return cmd
}
