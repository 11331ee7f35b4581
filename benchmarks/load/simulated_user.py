"""One user of the load test: a generated table, seeded actions, and validation of the responses."""

import numpy as np
import pandas as pd

ROW_COUNT = 10_000
NUMERIC_INPUTS = ("area", "age", "rooms", "distance", "rating")
REGIONS = ("east", "north", "south", "west")
MEANS, SDS = np.array([2000, 30, 6, 12, 70]), np.array([500, 8, 1.5, 3, 10])
PAGE_WEIGHTS = {
    "Playground": 0.05,
    "Data": 0.2,
    "Train": 0.25,
    "Compare": 0.1,
    "Learn": 0.05,
    "Model": 0.15,
    "Predict": 0.15,
    "Report": 0.05,
}
PREDICTION_PAGES = ("Compare", "Predict")
WIDGET_PROBABILITY = 0.65  # of changing a widget instead of the page
PREDICTION_PREFIX = "Predicted price: "


class SimulatedUser:
    """A user with unique data under common file and column names, which detects a cache keyed on names."""

    def __init__(self, seed):
        rng = self.rng = np.random.default_rng(seed)
        numbers, regions = (
            rng.normal(MEANS, SDS, (ROW_COUNT, len(NUMERIC_INPUTS))),
            rng.integers(len(REGIONS), size=ROW_COUNT),
        )
        price = (
            numbers @ (rng.uniform(20, 90, len(NUMERIC_INPUTS)) / SDS)
            + 25 * regions
            + rng.normal(0, 60, ROW_COUNT)
        )
        table = pd.DataFrame(numbers, columns=NUMERIC_INPUTS).assign(
            region=np.take(REGIONS, regions), price=price
        )
        self.table = table.round(2)
        self.file = self.table.to_csv(index=False).encode()
        self.inputs, self.scaling, self.case = list(NUMERIC_INPUTS), "Z-score", {}
        self.reruns, self.errors, self.checked_prediction_count = [], [], 0  # reruns are (action, seconds)
        self.upload_seconds = np.nan

    async def iterate_actions(self, client, action_count):
        """Upload the table and run `action_count` actions, yielding between them so the caller can wait."""
        await self._run_action(client, "Arrive")
        yield
        client.page = "Data"
        await self._run_action(client, "Open Data")
        yield
        await self._run_action(client, "Choose to upload", {"data source": ["Upload"]})
        yield
        self.upload_seconds = await client.upload_file("table file", "houses.csv", self.file)
        self._validate_page(client)
        yield
        client.page = "Compare"
        await self._run_action(client, "Open Compare")
        yield
        case = {
            key: value for name in NUMERIC_INPUTS for key, value in self._generate_case_value(name).items()
        }
        await self._run_action(client, "Type a new case", {**case, "case level region": REGIONS[1]})
        for _ in range(action_count):
            yield
            await self._run_random_action(client)

    async def _run_action(self, client, action, values=None):
        self.reruns.append((action, await client.rerun_script(values)))
        self._validate_page(client)

    async def _run_random_action(self, client):
        actions_by_page = {
            "Data": [self._change_inputs],
            "Train": [self._change_rates, self._change_rates, self._change_scaling],
            **{page: [self._change_case] for page in PREDICTION_PAGES},
        }
        if client.page in actions_by_page and self.rng.random() < WIDGET_PROBABILITY:
            action, values = self.rng.choice(actions_by_page[client.page])()
        else:
            other_pages = pd.Series(PAGE_WEIGHTS).drop(client.page)
            client.page = str(self.rng.choice(other_pages.index, p=other_pages / other_pages.sum()))
            action, values = f"Open {client.page}", None
        await self._run_action(client, action, values)

    def _change_inputs(self):
        unused_inputs = [name for name in NUMERIC_INPUTS if name not in self.inputs]
        if unused_inputs and (len(self.inputs) <= 2 or self.rng.random() < 0.5):
            self.inputs.append(str(self.rng.choice(unused_inputs)))
        else:
            self.inputs.remove(self.rng.choice(self.inputs))
        return "Change the inputs", {"inputs": [*self.inputs, "region"]}

    def _change_rates(self):
        rates = (f"{rate:.2g}" for rate in 10 ** self.rng.uniform(-3, 0.2, 6))
        return "Change the rates", {"rates": list(dict.fromkeys(rates))}  # the page rejects a duplicate

    def _change_scaling(self):
        self.scaling = str(self.rng.choice([s for s in ("Z-score", "Min-max", "None") if s != self.scaling]))
        return "Change the scaling", {"scaling": self.scaling}

    def _change_case(self):
        return "Type a new case", self._generate_case_value(str(self.rng.choice(self.inputs)))

    def _generate_case_value(self, name):
        self.case[name] = round(float(self.rng.choice(self.table[name]) * self.rng.uniform(0.9, 1.1)), 2)
        return {f"case number {name}": str(self.case[name])}

    def _validate_page(self, client):
        self.errors += [f"{client.page}: {error}" for error in client.get_errors()]
        if client.page not in PREDICTION_PAGES or not self.case:
            return
        actual = [
            h.body.removeprefix(PREDICTION_PREFIX)
            for h in client.get_elements("heading")
            if h.body.startswith(PREDICTION_PREFIX)
        ]
        expected = self._compute_expected_prediction()
        self.checked_prediction_count += 1
        if not actual or abs(float(actual[0].replace(",", "")) - expected) > 0.00501:  # shown to the cent
            self.errors.append(f"{client.page} predicts {actual}, but this user's table gives {expected:.2f}")

    def _compute_expected_prediction(self):
        regions = self.table["region"].to_numpy()[:, None] == np.array(REGIONS)
        columns = np.column_stack([self.table[self.inputs], regions])
        # The normal equations are accurate enough here, and use little of the server's CPU.
        theta = np.linalg.solve(columns.T @ columns, columns.T @ self.table["price"].to_numpy())
        return theta @ [*(self.case[name] for name in self.inputs), 0, 1, 0, 0]
