//! The guided tour. Each step sets the real screens up from scratch, with examples that it finds in the catalog.

use super::app::{App, View};
use super::pane::Pane;
use super::reload;
use super::screens::Screen;
use crate::access::call::variants::Variant;
use crate::access::{Mode, Setting};
use crate::audit::rules::effect_understated;
use crate::catalog::{Declared, Effect, ToolId};
use crate::review::Ruling;
use crate::text::count;
use crate::text::rich::Tone;
use crate::workspace::{Demo, Options, Target};

pub struct Step {
    pub number: usize,
    pub title: &'static str,
    pub caption: String,
}

/// Each step gives its caption, or nothing if the catalog has no example of it.
type Scene = fn(&mut App) -> Option<String>;

pub const STEPS: [(&str, Scene); 7] = [
    ("What the agent is given", App::tour_browse),
    ("A wrong label", App::tour_mislabel),
    ("Who it exposes", App::tour_exposure),
    ("Failing open, failing closed", App::tour_fail_open),
    ("A forged call", App::tour_forged_call),
    ("The correction", App::tour_correction),
    ("Before and after", App::tour_changes),
];

impl App {
    pub(super) fn go_on_tour(&mut self, by: isize) {
        let number = self.view.tour.as_ref().map_or(0, |step| step.number.saturating_add_signed(by));
        self.reset_stage();
        let Some((title, scene)) = STEPS.get(number) else {
            return self.say(Tone::Good, "That was the tour. Everything in it works on your own catalog.");
        };
        let caption = scene(self).unwrap_or_else(|| "This catalog has no example of that.".into());
        (self.view.tour, self.view.notice) = (Some(Step { number, title, caption }), None);
    }

    pub(super) fn reset_stage(&mut self) {
        while let Some(undo) = self.undo.pop() {
            self.workspace.undo(undo);
        }
        self.view = View::default();
        if self.workspace.options.demo == Some(Demo::After) {
            self.switch_demo();
        }
        self.run_search();
        self.say(Tone::Plain, "Back at the start.");
    }

    pub(super) fn switch_demo(&mut self) {
        let Some(current) = self.workspace.options.demo else {
            return self.say(Tone::Warn, "Only the demo has a before and an after.");
        };
        let demo = if current == Demo::Before { Demo::After } else { Demo::Before };
        let outcome = reload::open(Options { demo: Some(demo), ..self.workspace.options.clone() }, None).map(
            |(workspace, diff)| {
                (self.view.overlay, self.undo) = Default::default();
                self.replace(workspace, diff);
                format!(
                    "The demo {} its security review{}",
                    demo.name(),
                    if demo == Demo::After { "; D shows what changed" } else { "" }
                )
            },
        );
        self.report(outcome);
    }

    /// The false read-only label that exposes most, with its real effect and the first principal whom it exposes.
    fn star(&self) -> Option<(ToolId, Effect, usize)> {
        let workspace = &self.workspace;
        workspace
            .queue()
            .iter()
            .filter(|item| *item.finding.rule == effect_understated::RULE && item.stands())
            .find_map(|item| {
                let id = item.finding.tool.filter(|&id| workspace.catalog[id].declared == Declared::READ_ONLY)?;
                Some((id, item.suggested?, workspace.access.principal(workspace.exposed(item).next()?).ok()?))
            })
    }

    fn tour_browse(&mut self) -> Option<String> {
        let tools = count(self.workspace.catalog.tools.len(), "tool");
        Some(format!(
            "The agent has {tools}. Each says who may use it and what it changes, and the system believes it. A ! marks where the audit doesn't."
        ))
    }

    fn tour_mislabel(&mut self) -> Option<String> {
        let (id, effect, _) = self.star()?;
        self.select_tool(Some(id));
        self.show(Screen::Findings);
        Some(format!(
            "{} is labelled read-only, but its own words say that it {}. So it skips approval, and read-only mode offers it.",
            self.workspace.catalog[id].name,
            effect.meaning()
        ))
    }

    fn tour_exposure(&mut self) -> Option<String> {
        let (id, _, principal) = self.star()?;
        self.select_tool(Some(id));
        self.start_as(Some(principal), Setting { mode: Mode::Analyzer, ..Setting::default() });
        self.select_tool(Some(id));
        self.show(Screen::Access);
        let who = &self.workspace.subjects[principal].principal.id;
        Some(format!(
            "Analyzer mode promises to change nothing. Yet every gate passes, and {who} is offered {}.",
            self.workspace.catalog[id].name
        ))
    }

    fn tour_fail_open(&mut self) -> Option<String> {
        let open = self.workspace.tools_where(|id| self.workspace.policy.hangs_on_failing_open(id)).len();
        (open > 0).then(|| {
            self.show(Screen::Matrix);
            self.switch_fail_open();
            format!("{} no permission. A server that fails closed gives them to nobody; one that fails open gives them to every member.", if open == 1 { "1 tool lists".into() } else { format!("{open} tools list") })
        })
    }

    fn tour_forged_call(&mut self) -> Option<String> {
        let (workspace, setting) = (&self.workspace, Setting::default());
        let names_resource = |id: &ToolId| {
            let tool = &workspace.catalog[*id];
            tool.top_params().any(|param| {
                workspace.access.resources_of(tool.source).iter().any(|resource| resource.argument == param.name)
            })
        };
        let offered_to = |id: ToolId| {
            Some((id, workspace.subjects.iter().position(|subject| workspace.policy.offers(id, subject, setting))?))
        };
        let hidden_from = |id: ToolId| {
            Some((id, workspace.subjects.iter().position(|subject| !workspace.policy.offers(id, subject, setting))?))
        };
        let (id, principal) = workspace
            .catalog
            .ids()
            .filter(names_resource)
            .find_map(offered_to)
            .or_else(|| workspace.catalog.ids().find_map(hidden_from))?;
        self.start_as(Some(principal), setting);
        self.select_tool(Some(id));
        self.show(Screen::Call);
        self.view.call.variant = Some(Variant::ForgedContext);
        self.refresh();
        Some("The model claims another tenant and an approval. The claim is ignored, the call is denied, and the model learns nothing. x tries other attacks.".into())
    }

    fn tour_correction(&mut self) -> Option<String> {
        let (id, effect, _) = self.star()?;
        self.tour_exposure();
        self.decide(vec![(Target::Tool(id), Ruling::Effect(effect))], "corrected on the tour");
        self.view.setting.reviewed = true;
        self.changed();
        Some(format!(
            "A reviewer flags {} as {effect}. With the correction, analyzer mode hides it; `toolscope apply` writes it into the catalog.",
            self.workspace.catalog[id].name
        ))
    }

    fn tour_changes(&mut self) -> Option<String> {
        if self.workspace.options.demo.is_some() {
            self.switch_demo();
        }
        let high = |workspace: &crate::workspace::Workspace| {
            workspace.queue().progress.standing[crate::audit::Severity::High as usize]
        };
        let caption = format!(
            "High findings went from {} to {}. The diff says what changed, and who gains or loses what.",
            high(&self.diff.as_ref()?.old),
            high(&self.workspace)
        );
        self.set_focus(Pane::Tools);
        self.show_changes();
        Some(caption)
    }
}
