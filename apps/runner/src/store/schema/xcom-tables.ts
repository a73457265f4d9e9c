// What tasks keep beside their results. Each `result` is an encoded value.

export interface XcomTables {
  /** A value that a try pushed under a key. It counts only while that try is its instance's latest. */
  xcom: {
    run: number;
    task_id: string;
    key: string;
    map_index: number;
    try_number: number;
    clear_count: number;
    result: string;
    /** JSON: the value masked, if it held a secret. */
    masked_result: string | null;
  };

  /** A value that is saved at once, whatever becomes of the try. An instance's goes with its run. */
  checkpoint: {
    owner: string;
    key: string;
    run: number | null;
    expires_at: number | null;
    result: string;
  };
}
