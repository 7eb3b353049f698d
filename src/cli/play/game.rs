//! The state of an interactive game: the move history and the legal moves.

use ecow::EcoString;

use crate::base::cost::Cost;
use crate::base::diagnostic::Result;
use crate::base::limits::{Limit, Limits};
use crate::base::monitor::ResourceMonitor;
use crate::base::text::pluralize;
use crate::cli::status::describe_limit;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::interpreter::moves::Move;
use crate::lang::interpreter::replay::ReplayError;
use crate::lang::schema::State;
use crate::lang::syntax::SourceText;
use crate::solver::session::Solver;
use crate::solver::solve::{Outcome, SolveOptions};

pub struct Game<'a> {
    instance: &'a Instance,
    start: &'a State,
    solver: Solver,
    /// Applied separately to each evaluation of a move list or of the legal moves.
    limits: Limits,
    history: Vec<Move>,
    /// The legal moves that change the current state.
    legal_moves: Vec<Move>,
    is_goal: bool,
}

pub struct Hint {
    /// The first move of the optimal solution from the current state, if that is known and not empty.
    pub next_move: Option<EcoString>,
    /// The cost of that solution, if it is known.
    pub goal_distance: Option<Cost>,
    pub message: String,
}

impl Hint {
    fn from_message(message: String) -> Self {
        Self { next_move: None, goal_distance: None, message }
    }

    fn from_limit(limit: Limit, lower_bound: Cost) -> Self {
        Self::from_message(format!("{}; at least {lower_bound} to go", describe_limit(limit)))
    }
}

impl<'a> Game<'a> {
    pub fn new(instance: &'a Instance, solver: Solver, limits: Limits) -> Result<Self> {
        let start = instance.get_start_or_goal()?;
        let mut game =
            Self { instance, start, solver, limits, history: Vec::new(), legal_moves: Vec::new(), is_goal: false };
        game.evaluate_state()?;
        Ok(game)
    }

    pub fn instance(&self) -> &'a Instance {
        self.instance
    }

    pub fn legal_moves(&self) -> &[Move] {
        &self.legal_moves
    }

    pub fn is_goal(&self) -> bool {
        self.is_goal
    }

    pub fn state(&self) -> &State {
        self.history.last().map_or(self.start, |last_move| &last_move.state)
    }

    /// Returns the state before the last move, or `None` if the history is empty.
    pub fn previous_state(&self) -> Option<&[u32]> {
        match &self.history[..] {
            [] => None,
            [_] => Some(self.start),
            [.., previous_move, _] => Some(&previous_move.state),
        }
    }

    pub fn total_cost(&self) -> Cost {
        self.history.iter().map(|played_move| played_move.cost).sum()
    }

    pub fn format_status(&self) -> String {
        let mut status = pluralize(self.history.len(), "move");
        if self.is_goal {
            status.insert_str(0, "solved in ");
        }
        if self.instance.rules.has_costs {
            status += &format!(", at a cost of {}", self.total_cost());
        }
        status
    }

    /// Plays `self.legal_moves()[move_index]`.
    pub fn play_move(&mut self, move_index: usize) -> Result<()> {
        self.history.push(self.legal_moves[move_index].clone());
        self.evaluate_state()
    }

    /// Plays all of `moves`, or none of them if one is unknown or illegal.
    pub fn play_move_list(&mut self, moves: &SourceText) -> Result<(), ReplayError> {
        let monitor = ResourceMonitor::new(self.limits, None);
        let mut played_moves = Vec::new();
        self.instance.replay_moves(self.state().clone(), moves, &monitor, |played_move| {
            played_moves.push(played_move.clone())
        })?;
        self.history.append(&mut played_moves);
        Ok(self.evaluate_state()?)
    }

    pub fn undo_move(&mut self) -> Result<()> {
        self.history.pop();
        self.evaluate_state()
    }

    pub fn restart(&mut self) -> Result<()> {
        self.history.clear();
        self.evaluate_state()
    }

    /// Recomputes `is_goal` and `legal_moves` for the current state.
    fn evaluate_state(&mut self) -> Result<()> {
        let monitor = ResourceMonitor::new(self.limits, None);
        let mut interpreter = Interpreter::new(self.instance, &monitor);
        let state = self.state().clone();
        self.is_goal = self.instance.is_goal_in_own_orientation(&state, &monitor)?;
        self.legal_moves =
            interpreter.collect_moves(&self.instance.rules, &state, |successor, _| successor != state)?;
        Ok(())
    }

    /// Solves the instance from the current state.
    pub fn find_hint(&mut self, monitor: &ResourceMonitor) -> Result<Hint> {
        if self.instance.goals.is_empty() {
            return Ok(Hint::from_message("there is no goal to give a hint for; set one with `--goal`".into()));
        }
        let instance = self.instance.clone().with_oriented_start(self.state().clone());
        let solution = match self.solver.solve(&instance, SolveOptions::default(), monitor)?.outcome {
            Outcome::Solved(solution) => solution,
            Outcome::Unsolvable { reason } => {
                return Ok(Hint::from_message(format!("no solution from here: {reason}")));
            }
            Outcome::Limit { limit, lower_bound } => return Ok(Hint::from_limit(limit, lower_bound)),
        };
        let cost = solution.cost();
        let next_move = match solution.extract_move_names() {
            Ok(names) => names.into_iter().next(),
            Err(error) => return Ok(Hint::from_limit(error.into_limit()?, cost)),
        };
        let message = match &next_move {
            Some(name) => format!("hint: {name}, with {cost} to go"),
            None => format!("{cost} to go"),
        };
        Ok(Hint { next_move, goal_distance: Some(cost), message })
    }
}
